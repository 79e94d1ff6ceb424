import { isDarkTheme, prefersDarkScheme, THEME_CHANGE_EVENT } from "./color-scheme.js";

function dispatchThemeChange() {
  document.dispatchEvent(new Event(THEME_CHANGE_EVENT));
}

// The theme is stored in a cookie, so that the server renders the next page in it with no flash.
document.querySelector("[data-switch=theme]")?.addEventListener("click", () => {
  const theme = isDarkTheme() ? "light" : "dark";
  document.documentElement.dataset.theme = theme;
  // biome-ignore lint/suspicious/noDocumentCookie: cookieStore needs HTTPS, which a classroom server may lack
  document.cookie = `theme=${theme}; path=/; max-age=31536000; samesite=lax`;
  dispatchThemeChange();
});
prefersDarkScheme.addEventListener("change", dispatchThemeChange);
