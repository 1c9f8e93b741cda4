// SPECS is a folder beneath this one, so that its tests find the package. CHROMIUM is the browser's path.
export default {
  testDir: process.env.SPECS,
  outputDir: `${process.env.SPECS}/results`,
  reporter: "line",
  use: { launchOptions: { executablePath: process.env.CHROMIUM } },
};
