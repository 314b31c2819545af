<config-template xmlns="http://tail-f.com/ns/config/1.0" servicepoint="circuit"
                 componenttype="cir:leg" state="cir:configured">
  <devices xmlns="http://tail-f.com/ns/ncs">
    <device>
      <name>{route[name = $ROUTE]/end/device}</name>
      <config>
        <router xmlns="urn:example:edge-router">
          <port>
            <name>{port}</name>
            <vlan>
              <id>{string(/vlan)}</id>
              <description>circuit {/name}</description>
            </vlan>
          </port>
        </router>
      </config>
    </device>
  </devices>
</config-template>
