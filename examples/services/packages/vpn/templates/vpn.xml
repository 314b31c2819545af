<config-template xmlns="http://tail-f.com/ns/config/1.0" servicepoint="vpn">
  <?set VLAN={allocate-id('vlans', 'vlan')}?>
  <devices xmlns="http://tail-f.com/ns/ncs">
    <?foreach {site}?>
      <device>
        <name>{device}</name>
        <config>
          <router xmlns="urn:example:edge-router">
            <vrf>
              <name>{/name}</name>
              <route-target>65000:{$VLAN}</route-target>
            </vrf>
            <port>
              <name>{port}</name>
              <vlan>
                <id>{$VLAN}</id>
                <vrf>{/name}</vrf>
                <subnet>{allocate-prefix('links', name, 30)}</subnet>
              </vlan>
            </port>
          </router>
        </config>
      </device>
    <?end?>
  </devices>
</config-template>
