# Defines the built-in f_upgrade for these routers. Put your own installer in place of the first line.
timeout: 600
reconnect:
  deadline: 300
  probe: vtysh -c 'show version' && grep -qxF {{ firmware }} /etc/firmware
run:
  linux: |
    echo {{ firmware }} > /etc/firmware
    reboot
