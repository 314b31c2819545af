import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";

import { cache } from "./api/queries";
import { App } from "./shell/App";
import "./styles/base.css";
import "./styles/shell.css";
import "./styles/parts.css";
import "./styles/tasks.css";
import "./styles/views.css";

createRoot(document.getElementById("root") ?? document.body).render(
  <StrictMode>
    <QueryClientProvider client={cache}>
      <App />
    </QueryClientProvider>
  </StrictMode>,
);
