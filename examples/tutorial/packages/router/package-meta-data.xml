<ncs-package xmlns="http://tail-f.com/ns/ncs-packages">
  <name>router</name>
  <package-version>1.0</package-version>
  <description>What services may configure on a router. templates/linux.j2 turns it into FRR's lines.</description>
  <component>
    <name>router</name>
    <ned><generic><ned-id>router</ned-id></generic></ned>
  </component>
</ncs-package>
