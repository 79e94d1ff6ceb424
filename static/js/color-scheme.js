export const THEME_CHANGE_EVENT = "themechange";
export const prefersDarkScheme = matchMedia("(prefers-color-scheme: dark)");

/** Whether the page's theme is "dark", or the system's is if the page has none. */
export function isDarkTheme() {
  const { theme } = document.documentElement.dataset;
  return theme ? theme === "dark" : prefersDarkScheme.matches;
}
