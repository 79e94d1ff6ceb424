const MAX_URL_LENGTH = 7000; // proxies reject a much longer request line
const HTML_ENTITIES = /** @type {Record<string, string>} */ ({
  "&": "&amp;",
  '"': "&quot;",
  "<": "&lt;",
  ">": "&gt;",
});

/** @param {string} text */
function escapeHtml(text) {
  return text.replace(/[&"<>]/g, (character) => HTML_ENTITIES[character]);
}

/**
 * Returns the code that places an embed in `host`, or undefined if the URL is too long for that host.
 * @param {string} host
 * @param {URL} embedUrl
 * @param {string} pluginUrl
 * @param {string} title
 */
export function buildSnippet(host, embedUrl, pluginUrl, title) {
  const url = new URL(embedUrl);
  if (host === "mpe" && url.hash) {
    // This host blocks the script that reads the fragment, so the data must be in the query.
    url.searchParams.set("data", url.hash.slice("#data=".length));
    url.hash = "";
    if (url.href.length > MAX_URL_LENGTH) return undefined;
  }
  /** @type {(urlAttribute: string, style: string, attributes: string) => string} */
  const formatIframe = (urlAttribute, style, attributes) =>
    `<iframe ${urlAttribute}="${escapeHtml(url.href)}" title="${escapeHtml(title)}"${attributes} style="${style};border:0;color-scheme:light"></iframe>`;
  const formatScript = (attributes = "") => `<script${attributes} src="${escapeHtml(pluginUrl)}"></script>`;
  switch (host) {
    case "reveal":
      return `${formatIframe("data-src", "width:100%;height:540px;max-width:none;max-height:none", " data-preload")}\n${formatScript()}`;
    case "quarto":
      return [
        "```{=html}",
        formatIframe("src", "width:100%;height:560px", ' data-external="1"'),
        formatScript(' data-external="1"'),
        "```",
      ].join("\n");
    case "marp":
      return `${formatIframe("src", "width:100%;height:520px", ' width="1120" height="520"')}\n${formatScript()}`;
    default:
      // The height is in pixels because Canvas's HTML sanitiser removes `aspect-ratio`.
      return formatIframe("src", "width:100%;height:540px", ' width="960" height="540" loading="lazy"');
  }
}
