// Inlined at the top of a page whose link has its data in the fragment, which the server never receives. It uploads
// the data while the rest of the page is parsed, shows the run, and only then starts the page's bundle.
import { waitForPaint } from "./paint.js";

/**
 * Posts the fragment's data as bytes, which are a quarter shorter than their Base64.
 * @param {string} url
 * @returns {Promise<string>} the HTML of the form and the run; empty if the fragment or the run is not valid
 */
async function fetchRun(url) {
  const data = /^#data=([\w-]+)$/.exec(location.hash)?.[1];
  if (!data) return "";
  const binaryString = atob(data.replaceAll("-", "+").replaceAll("_", "/"));
  const body = new Uint8Array(binaryString.length);
  for (let index = 0; index < body.length; index++) body[index] = binaryString.charCodeAt(index);
  const response = await fetch(url, { method: "POST", body });
  // The response has a placeholder for the data, which would otherwise be most of its size.
  return response.ok ? (await response.text()).replaceAll("<!--data-->", data) : "";
}

/**
 * If no run arrives, the form keeps `data-awaiting`. `Settings` then posts the link, retries and shows any error.
 * @param {DOMStringMap} urls `url` receives the data, and `bundle` is the page's entry point
 */
async function openLink({ url, bundle }) {
  const template = document.createElement("template");
  [template.innerHTML] = await Promise.all([
    fetchRun(String(url)).catch(() => ""),
    new Promise((resolve) => addEventListener("DOMContentLoaded", resolve)),
  ]);
  for (const element of [...template.content.children]) {
    element.removeAttribute("hx-swap-oob");
    document.getElementById(element.id)?.replaceWith(element);
  }
  await waitForPaint();
  await import(String(bundle));
}

openLink(document.currentScript?.dataset ?? {});
