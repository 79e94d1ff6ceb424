const DECIMAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/;
const GROUPED_THOUSANDS = /^[-+]?[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*((?!\1)[.,]\d*)?$/;
const SUPERSCRIPTS = /[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+/g;

/**
 * Returns every value that a typed answer can mean: none if it is not a number, and two for 1,250.
 * It may be a fraction or a percentage, and have a power of ten.
 * @param {string} text
 * @returns {number[]}
 */
export function parseAnswer(text) {
  const normalized = text
    .replace(SUPERSCRIPTS, (power) => `^${power}`)
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[−–]/g, "-")
    .replace(/(\d)\s+(?=\d{3}\b)/g, "$1")
    .replace(/\s*([-+/⁄%×x*·^])\s*/g, "$1")
    .replace(/[×x*·]10\^/g, "e")
    .trim();
  const [numerator, denominator = "1", ...rest] = normalized.replace(/%$/, "/100").split(/[/⁄]/);
  if (rest.length) return [];
  const quotients = parseDecimal(numerator).flatMap((a) => parseDecimal(denominator).map((b) => a / b));
  return quotients.filter(Number.isFinite);
}

/**
 * Returns the values of `text` with its separator read as a decimal mark and as a thousands separator.
 * @param {string} text
 */
function parseDecimal(text) {
  const candidates = [text.replace(",", ".")];
  const separator = GROUPED_THOUSANDS.exec(text)?.[1];
  if (separator) candidates.push(text.replaceAll(separator, "").replace(",", "."));
  return candidates.filter((candidate) => DECIMAL.test(candidate)).map(Number);
}
