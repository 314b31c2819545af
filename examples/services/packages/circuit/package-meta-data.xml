<ncs-package xmlns="http://tail-f.com/ns/ncs-packages">
  <name>circuit</name>
  <package-version>1.0</package-version>
  <description>A link that moves make-before-break.</description>
</ncs-package>
