import { readdirSync, readFileSync } from "node:fs";

import { defineConfig, type Plugin } from "vite";

import lock from "./package-lock.json";

// The bundled libraries and fonts ask that their licences go with them.
const licences: Plugin = {
  name: "licences",
  generateBundle() {
    const bundled = Object.entries(lock.packages).filter(([folder, about]) => folder && !("dev" in about));
    const texts = bundled.flatMap(([folder]) =>
      readdirSync(folder)
        .filter((name) => /^licen[cs]e/i.test(name))
        .map(
          (name) => `${folder.replace("node_modules/", "")}\n\n${readFileSync(`${folder}/${name}`, "utf8")}`,
        ),
    );
    this.emitFile({ type: "asset", fileName: "licences.txt", source: texts.join("\n\n") });
  },
};

export default defineConfig({
  logLevel: "warn",
  plugins: [licences],
  build: {
    outDir: "../build/web",
    emptyOutDir: true,

    reportCompressedSize: false,
    rollupOptions: {
      // Libraries say "use client" for the sake of server-side React.
      onwarn: (warning, report) => warning.code !== "MODULE_LEVEL_DIRECTIVE" && report(warning),
    },
  },
});
