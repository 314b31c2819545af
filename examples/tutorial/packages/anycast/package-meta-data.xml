<ncs-package xmlns="http://tail-f.com/ns/ncs-packages">
  <name>anycast</name>
  <package-version>1.0</package-version>
  <description>One address on several routers.</description>
</ncs-package>
