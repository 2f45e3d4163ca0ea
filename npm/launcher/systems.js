/** The systems that a release has a binary for, by Node's names, each with its file in the release. */
export const SYSTEMS = [
  { os: "linux", cpu: "x64", asset: "fp64-lab-linux-x64" },
  { os: "linux", cpu: "arm64", asset: "fp64-lab-linux-arm64" },
  { os: "darwin", cpu: "x64", asset: "fp64-lab-macos-x64" },
  { os: "darwin", cpu: "arm64", asset: "fp64-lab-macos-arm64" },
  { os: "win32", cpu: "x64", asset: "fp64-lab-windows-x64.exe" },
].map((system) => ({
  ...system,
  name: `@fp64-lab/${system.os}-${system.cpu}`,
  program: system.os === "win32" ? "fp64-lab.exe" : "fp64-lab",
}));
