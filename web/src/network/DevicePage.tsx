import { address, useParameter } from "../address";
import { useApi } from "../api/queries";
import type { Device, Drift } from "../api/types";
import { clock, number, plain } from "../format";
import { Badge } from "../parts/Badge";
import { DeviceLink, Link, TaskLink } from "../parts/Link";
import { Empty, Loaded, Notice } from "../parts/Notices";
import { Facts, Page, Panel } from "../parts/Page";
import { Some } from "../parts/Some";
import { TextDiff } from "../tasks/Diff";
import { CheckDrift } from "./CheckDrift";
import { Configuration } from "./Configuration";
import { History } from "./History";

const longestValue = 300;

function DriftNotice({ drift }: { drift: Drift }) {
  const title = {
    drifted: `It differed from the store at ${clock(drift.checked ?? 0)}`,
    "out-of-sync": "A released task changed the store, and did not push that",
    unknown: "A released task left a write whose outcome is not known",
  }[drift.state];
  return (
    <Notice tone="wait" title={title}>
      {drift.difference && <TextDiff text={drift.difference} />}
      <span>
        <code>interlock device sync-from</code> accepts its state, and <code>sync-to</code> gives it the
        store's.
      </span>
    </Notice>
  );
}

function AttributeList({ device: { attributes, unresolved } }: { device: Device }) {
  const facts = Object.entries(attributes).map(([name, value]): [string, React.ReactNode] => {
    const text = plain(value);
    const reason = unresolved && Object.hasOwn(unresolved, name) && unresolved[name];
    return [
      name,
      <>
        {text.length > longestValue ? (
          <details>
            <summary>{number(text.length)} characters</summary>
            <code>{text}</code>
          </details>
        ) : (
          <code>{text}</code>
        )}
        {reason && <p className="lamp wait">Unresolved: {reason}</p>}
      </>,
    ];
  });
  return (
    <Panel title="Attributes">
      {facts.length > 0 ? <Facts of={facts} /> : <Empty title="It has none" />}
    </Panel>
  );
}

function Links({ device }: { device: Device }) {
  if (device.link_count === 0) return null;
  return (
    <Panel title="Links" count={device.link_count}>
      <Some of={device.links} first={12}>
        {({ port, peer, peer_port, attributes }, index) => (
          <div key={index} className="row" title={JSON.stringify(attributes)}>
            <code className="dim port">{port}</code>
            <DeviceLink name={peer} />
            <code className="dim end">{peer_port}</code>
          </div>
        )}
      </Some>
    </Panel>
  );
}

export function DevicePage() {
  const name = useParameter("name");
  const query = useApi<Device>(`/devices/${encodeURIComponent(name)}`);
  const actions = (
    <>
      <CheckDrift key={name} devices={{ names: [name] }} count={1} />
      <Link className="button" to={address("/network", { at: name, from: name })}>
        Show on the map
      </Link>
    </>
  );
  return (
    <Page
      title={name}
      above={<Link to="/network">Network</Link>}
      heading={
        <>
          {name}{" "}
          {query.data?.marks.map((mark) => (
            <Badge key={mark} state={mark} />
          ))}
        </>
      }
      actions={query.data && actions}
    >
      <div className="columns" key={name}>
        <div className="stack">
          <Loaded query={query}>
            {(device) => (
              <>
                {device.locks.map(({ task, mode, held }) => (
                  <Notice key={`${task} ${mode}`} tone={held ? "bad" : "busy"}>
                    <span>
                      Locked for {mode === "shared" ? "reading" : "writing"} by task <TaskLink id={task} />
                      {held && ", which is held"}. What follows is the last committed state.
                    </span>
                  </Notice>
                ))}
                {device.drift && <DriftNotice drift={device.drift} />}
                <Configuration device={device} />
              </>
            )}
          </Loaded>
          <History name={name} device={query.data} />
        </div>
        {query.data && (
          <div className="stack">
            <AttributeList device={query.data} />
            <Links device={query.data} />
          </div>
        )}
      </div>
    </Page>
  );
}
