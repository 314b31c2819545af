import { amended, useParameter } from "../address";
import { Link } from "./Link";

interface Props {
  parameter: string;
  next?: string | number | null;
  labels?: [first: string, next: string];
}

/** Links to the first and the next page of a list whose place is a parameter of the address. */
export function Pager({ parameter, next, labels = ["First page", "Next page"] }: Props) {
  const paged = useParameter(parameter) !== "";
  if (!paged && !next) return null;
  return (
    <footer className="pager line">
      {paged && <Link to={amended({ [parameter]: null })}>{labels[0]}</Link>}
      {next ? <Link to={amended({ [parameter]: next })}>{labels[1]}</Link> : null}
    </footer>
  );
}
