<ncs-package xmlns="http://tail-f.com/ns/ncs-packages">
  <name>vrouter</name>
  <package-version>1.0</package-version>
  <description>A virtual router with post-actions.</description>
</ncs-package>
