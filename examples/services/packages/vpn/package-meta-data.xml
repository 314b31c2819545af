<ncs-package xmlns="http://tail-f.com/ns/ncs-packages">
  <name>vpn</name>
  <package-version>1.0</package-version>
  <description>A VPN with allocated numbers.</description>
</ncs-package>
