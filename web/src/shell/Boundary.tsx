import { Component, type ReactNode } from "react";

import { Notice } from "../parts/Notices";

/** Keeps a view that fails, or whose code cannot be loaded, from blanking the whole page. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  override render() {
    if (!this.state.error) return this.props.children;
    return (
      <Notice tone="bad" title="This view could not be shown">
        <p>{this.state.error.message}</p>
        <button onClick={() => location.reload()}>Load the page again</button>
      </Notice>
    );
  }
}
