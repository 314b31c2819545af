import { serviceAddress, useParameter } from "../address";
import { useApi } from "../api/queries";
import type { Device, Json } from "../api/types";
import { AddressInput } from "../parts/AddressInput";
import { Link } from "../parts/Link";
import { Empty, Loading } from "../parts/Notices";
import { Panel } from "../parts/Page";
import { Some } from "../parts/Some";
import { leavesOf } from "../tasks/Diff";

interface Blamed {
  path: string;
  value?: Json;
  owners: string[];
  removed_by: string[];
}

interface Setting {
  path: string;
  value?: string;
  owners?: string[];
  removed?: boolean;
}

const configPath = (name: string) =>
  `/devices/device[name=${name.includes("'") ? `"${name}"` : `'${name}'`}]/config`;

function settingOf({ path, value, owners, removed_by }: Blamed): Setting {
  return {
    path: path.slice(path.indexOf("]/config") + "]/config".length),
    value: value === undefined ? undefined : JSON.stringify(value),
    owners: [...owners, ...removed_by],
    removed: removed_by.length > 0,
  };
}

/** A device's config tree with the services that own each node, and the lines that were pushed to it. */
export function Configuration({ device }: { device: Device }) {
  const filter = useParameter("config");
  const modelled = device.config !== undefined;
  const blame = useApi<{ nodes: Blamed[] }>(
    "/services/blame",
    { path: configPath(device.name) },
    { enabled: modelled, follows: "inventory" },
  );

  // Services know nothing of a device that no package models.
  const settings: Setting[] = [
    ...(blame.data?.nodes.length
      ? blame.data.nodes.map(settingOf).filter(({ value, removed }) => value !== undefined || removed)
      : [...leavesOf(device.config)].map(([path, value]) => ({ path, value }))),
    ...(device.pushed ?? []).map((path) => ({ path })),
  ];
  const shown = settings.filter(({ path, value, owners }) =>
    [path, value, owners].join(" ").includes(filter),
  );

  return (
    <Panel
      title="Configuration"
      actions={settings.length > 0 && <AddressInput parameter="config" label="Filter the configuration" />}
    >
      {blame.isLoading ? (
        <Loading />
      ) : (
        <Some of={shown} first={40}>
          {({ path, value, owners, removed }, index) => (
            <div key={index} className="row setting">
              <code className={removed ? "removed" : undefined}>
                {path} <b>{value}</b>
              </code>
              <span className="owners">
                {owners?.map((owner) => (
                  <Link key={owner} to={serviceAddress(owner)} className="mono">
                    {owner}
                  </Link>
                ))}
                {owners?.length === 0 && <span className="dim">no service</span>}
              </span>
            </div>
          )}
        </Some>
      )}
      {shown.length === 0 && (
        <Empty title={filter ? "Nothing matches" : "Interlock holds no configuration for it"} />
      )}
    </Panel>
  );
}
