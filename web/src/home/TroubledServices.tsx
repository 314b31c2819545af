import { useApi } from "../api/queries";
import type { Instances } from "../api/types";
import { Link } from "../parts/Link";
import { Panel } from "../parts/Page";
import { InstanceRow } from "../services/InstanceRow";

export function TroubledServices() {
  // The server lists those that are stuck first.
  const first = useApi<Instances>("/services/instances", { limit: 5 }, { follows: "inventory" });
  const services = first.data?.services.filter(({ status }) => status === "failed" || status === "zombie");
  if (!services?.length) return null;
  return (
    <Panel title="Services in trouble" actions={<Link to="/services">All services</Link>}>
      {services.map((instance) => (
        <InstanceRow key={instance.path} instance={instance} />
      ))}
    </Panel>
  );
}
