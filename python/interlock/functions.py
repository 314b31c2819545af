"""Names of device functions. What they do is defined in the server and the workspace's functions/."""


class Function:
    def __init__(self, name: str) -> None:
        self.name = name.removeprefix("f_")

    def __repr__(self) -> str:
        return f"f_{self.name}"


f_alloc_ip = Function("alloc_ip")
f_dealloc_ip = Function("dealloc_ip")
f_drain = Function("drain")
f_optic_test = Function("optic_test")
f_p4_cost = Function("p4_cost")
f_ping_test = Function("ping_test")
f_push = Function("push")
f_undrain = Function("undrain")
f_upgrade = Function("upgrade")
