"""Drivers of the workspace's own, here for devices that are files."""

import pytest

DRIVER = """
    import os
    from pathlib import Path
    from interlock.drivers import Driver, Refused

    class Box(Driver):
        def __init__(self, device):
            super().__init__(device)
            self.file = Path(device.setting("file"))

        def read_config(self):
            return self.file.read_text(errors="surrogateescape")

        def configure(self, commands):
            lines = self.read_config().splitlines()
            for command in commands:
                lines.remove(command[3:]) if command.startswith("no ") else lines.append(command)
            self.file.write_text("".join(line + "\\n" for line in lines), errors="surrogateescape")

        def f_drain(self, arguments):
            Path("drained").touch()

        def f_undrain(self, arguments):
            Path("drained").unlink()

        def f_ping_test(self, arguments):
            if arguments["how"] == "refuse":
                raise Refused(f"no answer with {self.device.attribute('token')}")
            if arguments["how"] == "crash":
                os.abort()
            return 1 // len(arguments["how"])

        def f_upgrade(self, arguments):
            with open("installed", "a") as file:
                print(self.device.attribute("firmware"), file=file)
    """


@pytest.fixture
def box(real):
    real.write("drivers/box.py", DRIVER)
    real.write("token", "planted-token")
    (real.path / "box.conf").write_bytes(b"hostname caf\xe9\n")
    real.add_devices({"box": {"driver": "box", "file": "box.conf", "token": "secret:file:token"}})
    return real


def test_a_driver_pushes_and_rolls_back_as_it_was_when_the_task_began(box):
    box.write("templates/box.j2", "ntp server 192.0.2.1")
    task = box.run("net = Network('box'); net.apply(f_drain); net.apply(f_push); 1 / 0", status=4)
    assert (box.path / "box.conf").read_bytes() == b"hostname caf\xe9\nntp server 192.0.2.1\n"
    assert (box.path / "drained").exists()
    box.write("drivers/box.py", "not Python")
    box.cli("task", "rollback", task["id"])
    assert (box.path / "box.conf").read_bytes() == b"hostname caf\xe9\n"
    assert not (box.path / "drained").exists()


def test_a_method_is_undone_with_the_earlier_attributes(box):
    box.run("Network('box').set('firmware', '1')")
    script = "net = Network('box'); net.set('firmware', '2'); net.apply(f_upgrade); 1 / 0"
    box.run(script, "--on-failure", "rollback", status=1)
    assert (box.path / "installed").read_text() == "2\n1\n"


@pytest.mark.parametrize(
    "how, message",
    [
        ("refuse", "no answer with ********"),
        ("crash", "the driver's process ended"),
        ("", "drivers/box.py:30: ZeroDivisionError"),
    ],
)
def test_a_failing_driver_is_reported_and_harms_nothing(box, how, message):
    assert message in box.cli("exec", "box", "f_ping_test", f"how={how}", status=1).stdout
    assert box.json("exec", "box", "f_ping_test", "how=x")["devices"][0]["output"] == "1"


def test_a_missing_driver_or_method_is_named(box):
    assert "has no command()" in box.cli("exec", "box", "show version", status=1).stdout
    assert "no way to run" in box.cli("exec", "box", "f_optic_test", status=1).stdout
    (box.path / "drivers/box.py").unlink()
    assert "write drivers/box.py" in box.cli("exec", "box", "f_optic_test", status=1).stdout
