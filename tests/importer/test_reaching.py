"""Imported connection settings, against a real sshd."""

from labs import Lab


def test_an_imported_host_can_be_reached(tmp_path):
    lab = Lab(tmp_path / "lab")
    try:
        lab.add_devices({"r1": {}})
        lab.cli("lab", "up", "--bare")
        lab.shell("r1", "useradd -M -d / -s /bin/sh ops; echo ops:0042 | chpasswd -c SHA256")
        lines = (lab.path / ".interlock/lab/ssh_config").read_text().splitlines(keepends=True)
        lab.write("way_in", "Host r1\n" + "".join(line for line in lines if line.startswith("Proxy")))
        lab.write("hosts.ini", """
            from-ansible ansible_host=r1 ansible_user=ops ansible_password=0042
            [all:vars]
            ansible_ssh_common_args=-F way_in -o UserKnownHostsFile=.interlock/lab/known_hosts
            """)
        lab.write("nornir/hosts.yaml", """
            from-nornir:
              hostname: r1
              platform: linux
              username: ops
              password: 0042
              connection_options:
                netmiko: {extras: {ssh_config_file: way_in, alt_key_file: .interlock/lab/known_hosts}}
            """)
        for source in "hosts.ini", "nornir":
            lab.cli("inventory", "import", source)
        answers = lab.json("exec", "from-(ansible|nornir)", "whoami")["devices"]
        assert [answer["output"].strip() for answer in answers] == ["ops", "ops"]
    finally:
        lab.close()
