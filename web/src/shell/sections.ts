export const sections = [
  { label: "Home", path: "/", key: "h", icon: "home" },
  { label: "Tasks", path: "/tasks", key: "t", icon: "tasks" },
  { label: "Network", path: "/network", key: "n", icon: "network" },
  { label: "Services", path: "/services", key: "s", icon: "services" },
  { label: "Plans", path: "/plans", key: "p", icon: "plans" },
  { label: "P4", path: "/p4", key: "4", icon: "chip" },
] as const;
