import { serviceAddress } from "../address";
import type { Instance } from "../api/types";
import { Badge } from "../parts/Badge";
import { Link } from "../parts/Link";

interface Props {
  instance: Instance;
  to?: string;
  chosen?: boolean;
}

export function InstanceRow({ instance, to = serviceAddress(instance.path), chosen }: Props) {
  return (
    <Link to={to} className="row spread" aria-current={chosen} title={instance.path} data-row>
      <code className="clip">{instance.path}</code>
      <Badge state={instance.status} />
    </Link>
  );
}
