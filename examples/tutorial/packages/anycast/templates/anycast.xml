<config-template xmlns="http://tail-f.com/ns/config/1.0" servicepoint="anycast">
  <devices xmlns="http://tail-f.com/ns/ncs">
    <device>
      <name>{/router}</name>
      <config>
        <router xmlns="urn:example:router">
          <announce>
            <address>{/address}</address>
          </announce>
        </router>
      </config>
    </device>
  </devices>
</config-template>
