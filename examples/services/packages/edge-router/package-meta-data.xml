<ncs-package xmlns="http://tail-f.com/ns/ncs-packages">
  <name>edge-router</name>
  <package-version>1.0</package-version>
  <description>The model of a small router.</description>
  <component>
    <name>edge-router</name>
    <ned><netconf><ned-id>edge-router</ned-id></netconf></ned>
  </component>
</ncs-package>
