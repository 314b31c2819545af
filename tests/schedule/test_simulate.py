import json
import os
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from check_events import find_conflict, read_rows

HOUR = 3_600_000
HEADER = "arrival_ms,duration_ms,mode,name,pattern\n"
SCHEDULERS = [(locks, policy) for locks in ("region", "device", "datacenter") for policy in ("fifo", "ldsf")]


def schedule(*arguments, status=0):
    done = subprocess.run([os.environ["INTERLOCK"], "--json", "schedule", *map(str, arguments)],
                          capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    result = json.loads(done.stdout)
    return result["error"]["message"] if status else result


class Replay:
    def __init__(self, trace, devices, events):
        self.files = trace, devices, events

    def __call__(self, *options, status=0):
        trace, devices, events = self.files
        return schedule("simulate", trace, "--devices", devices, "--events", events, *options, status=status)

    def starts(self, *options):
        self(*options)
        return [int(row["start_ms"]) for row in read_rows(self.files[2])]


@pytest.fixture
def written(tmp_path):
    def write(trace, devices="dc1.a\ndc1.b\ndc2.a\n"):
        (tmp_path / "trace.csv").write_bytes(trace.encode())
        (tmp_path / "devices.txt").write_bytes(devices.encode())
        return Replay(tmp_path / "trace.csv", tmp_path / "devices.txt", tmp_path / "events.csv")
    return write


@pytest.fixture
def generated(tmp_path):
    def generate(*options):
        made = schedule("generate", "-o", tmp_path, "--switches", 4, *options)
        return Replay(made["trace_file"], made["devices_file"], tmp_path / "events.csv")
    return generate


@pytest.fixture
def occam(tmp_path):
    folder = Path(os.environ.get("INTERLOCK_CORPUS", tmp_path)) / "data" / "traces"
    if not folder.is_dir():
        pytest.skip("INTERLOCK_CORPUS does not lead to Occam's trace")
    return Replay(folder / "occam.csv", folder / "devices.txt", tmp_path / "events.csv")


def test_the_baselines_give_what_occams_release_gives(occam):
    for locks, completion, queue in ("datacenter", 311.14, 729), ("device", 138.51, 134):
        result = occam("--first", 2000, "--locks", locks, "--policy", "fifo")
        assert (round(result["mean_completion_h"], 2), result["peak_queue"]) == (completion, queue)


def test_the_default_beats_occam_on_its_trace(occam):
    assert occam("--first", 2000, "--snapshot-reads")["mean_wait_h"] <= 1.0
    assert occam()["mean_wait_h"] <= min(29.5, occam("--policy", "fifo")["mean_wait_h"])
    result = occam("--first", 2000)
    assert result["tasks"] == 2000
    assert result["mean_wait_h"] <= 13.2
    assert result["peak_queue"] <= 50
    assert result["deadlock_aborts"] == 0
    assert find_conflict(*occam.files) is None


@pytest.mark.parametrize("locks, policy", SCHEDULERS)
def test_no_scheduler_lets_conflicting_tasks_overlap(generated, locks, policy):
    replay = generated("--datacenters", 3, "--pods", 6, "--tasks", 500, "--multi-region-share", 0.5)
    assert replay("--locks", locks, "--policy", policy)["deadlock_aborts"] > 0
    assert find_conflict(*replay.files) is None


def test_the_checker_notices_readers_without_locks(written):
    replay = written(HEADER + "0,10,write,push,dc1.*\n5,10,read,audit,.*b\n")
    assert replay.starts() == [0, 10]
    assert replay.starts("--snapshot-reads") == [0, 5]
    assert find_conflict(*replay.files) == ("1", "2", "dc1.b")


@pytest.mark.parametrize("policy", ["fifo", "ldsf"])
def test_a_write_gets_through_a_stream_of_readers(written, policy):
    readers = "".join(f"{i * HOUR // 6},{HOUR},read,audit,dc1.*\n" for i in range(600))
    replay = written(HEADER + f"{5 * HOUR + 1},1000,write,fix,dc1.a\n" + readers)
    assert replay.starts("--policy", policy)[0] - 5 * HOUR <= 3 * HOUR


@pytest.mark.parametrize("several_regions", [0, 0.5])
def test_ldsf_beats_fifo_under_skew(generated, several_regions):
    replay = generated("--skew", 1.4, "--multi-region-share", several_regions)
    assert replay("--policy", "ldsf")["mean_wait_h"] < 0.9 * replay("--policy", "fifo")["mean_wait_h"]


def test_the_papers_second_case_study(written):
    replay = written("task,arrival_ms,duration_ms,mode,name,pattern\n"
                     "1,0,100,write,middlebox_rerouting,dc1.a\n"
                     "2,10,100,read,ping_test,dc1.a\n"
                     "3,20,1,write,denylist,dc1.b\n"
                     "3,,100,write,denylist,dc1.a\n"
                     "4,30,100,read,ping_test,dc1.b\n")
    for policy, ends in ("fifo", [100, 200, 300, 400]), ("ldsf", [100, 300, 200, 300]):
        replay("--policy", policy)
        assert [int(row["end_ms"]) for row in read_rows(replay.files[2])] == ends


def test_an_option_finds_the_datacenter(written):
    replay = written(HEADER + "0,10,write,x,a-ams\n0,10,write,x,b-ams\n0,10,write,x,a-fra\n",
                     "a-ams\nb-ams\na-fra")
    assert "--datacenter-pattern" in replay("--locks", "datacenter", status=2)
    assert replay.starts("--locks", "datacenter", "--datacenter-pattern", r"-(\w+)$") == [0, 10, 0]


def test_plots_compare_six_schedulers_at_four_rates(generated, tmp_path):
    runs = generated("--pods", 2, "--tasks", 200)("--plots", tmp_path / "plots")["comparison"]
    assert {(run["locks"], run["policy"], run["rate"]) for run in runs} == {
        (*scheduler, rate) for scheduler in SCHEDULERS for rate in (1, 2, 4, 6)}
    assert len(list((tmp_path / "plots").iterdir())) == 20
    for plot in (tmp_path / "plots").iterdir():
        assert len(ElementTree.parse(plot).findall("{*}path[@fill='none']")) == 6


def test_files_may_be_as_a_spreadsheet_saves_them(written):
    trace = ("\ufeffOur tasks\r\n\r\nPattern;Mode;Duration ms;Arrival ms\r\n"
             "dc1.(a|b);Write;1E2;50\r\n;;;\r\n dc1.a ;READ;60.0;0\r\n")
    assert written(trace, "\ufeffdc1.a \r\n\r\ndc1.b").starts() == [60, 0]
    assert written(trace, "site,Name\nx,dc1.a\n").starts() == [60, 0]


@pytest.mark.parametrize("row, cause", [
    ("soon,1,read,x,dc1.a", 'arrival_ms is "soon"'),
    ("1,-1,read,x,dc1.a", 'duration_ms is "-1"'),
    ("1,nan,read,x,dc1.a", 'duration_ms is "nan"'),
    ("4.513,1,read,x,dc1.a", "thousands or decimals"),
    ("1,1,peek,x,dc1.a", "read or write"),
    ("1,1,read,x", "pattern is empty"),
    ("1,1,read,x,dc1(", "never closed"),
    ("1,1,read,x,.*a.{40}", "too large"),
])
def test_a_malformed_trace_gets_the_line_and_the_cause(written, row, cause):
    message = written(f"{HEADER}0,1,read,x,dc1.a\n{row}\n")(status=2)
    assert "trace.csv:3: " in message
    assert cause in message


def test_the_wrong_devices_are_refused(written):
    assert "matches a device" in written(HEADER + "0,1,read,x,dc9.*\n")(status=2)
