import pytest

NAMES = ["dc1.pod3.sw1", "dc1.pod30.sw1", "dc1.pod3.zürich", "dc2.pod1.sw1"]


@pytest.fixture(params=["file", "workspace"])
def source(request, workspace):
    """The options that name the devices."""
    if request.param == "file":
        return ["--devices", workspace.write("devices.txt", "\n".join(NAMES))]
    workspace.add_devices({name: {} for name in NAMES})
    return []


def test_match_lists_devices_and_refuses_doubtful_patterns(workspace, source):
    listed = workspace.cli("region", "match", r"dc1\.pod3\.\w+", *source)
    assert listed.stdout == "dc1.pod3.sw1\ndc1.pod3.zürich\n"
    assert r"write dc1\.pod3\..*" in workspace.cli("region", "match", "dc1.pod3.*", *source, status=2).stderr
    assert "matches no device" in workspace.cli("region", "match", "dc9.*", *source, status=2).stderr


def test_relate_tells_shared_names_from_shared_devices(workspace, source):
    source = source or ["--workspace"]
    assert workspace.json("region", "relate", ".*pod1.*", ".*pod3.*", *source) == {
        "relation": "overlaps", "example": "pod1pod3", "shared_devices": []}
    assert workspace.json("region", "relate", ".*sw1", "dc2.+", *source)["shared_devices"] == ["dc2.pod1.sw1"]


def test_relate_needs_no_devices(workspace):
    assert workspace.json("-C", "/", "region", "relate", "[ab]1", "c.") == {
        "relation": "disjoint", "example": None}
    assert workspace.cli("region", "relate", "sw[12]", r"sw\d+").stdout == (
        'sw[12] is inside sw\\d+\nboth match the name "sw1"\n')
