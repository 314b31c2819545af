import type { ComponentProps } from "react";

import { deviceAddress, go, taskAddress } from "../address";
import { number } from "../format";

export function Link({ to, ...rest }: { to: string } & ComponentProps<"a">) {
  return (
    <a
      {...rest}
      href={to}
      onClick={(event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
        event.preventDefault();
        go(to);
      }}
    />
  );
}

export const TaskLink = ({ id }: { id: number }) => <Link to={taskAddress(id)}>#{id}</Link>;

export function DeviceLink({ name }: { name: string }) {
  // Service instances and pools are locked beside devices, and shown as </path> or <kind:key>.
  if (/^<.*[/:].*>$/.test(name)) return <code>{name}</code>;
  return (
    <Link to={deviceAddress(name)} className="mono">
      {name}
    </Link>
  );
}

/** "a, b, c and 7 more". */
export function DeviceNames({ names, total = names.length, most = 4 }: DeviceNamesProps) {
  const shown = names.slice(0, most);
  return (
    <span>
      {shown.map((name, index) => (
        <span key={name}>
          {index > 0 && ", "}
          <DeviceLink name={name} />
        </span>
      ))}
      {total > shown.length && <span className="dim"> and {number(total - shown.length)} more</span>}
    </span>
  );
}

interface DeviceNamesProps {
  names: string[];
  total?: number;
  most?: number;
}
