// A probe that fetches a source map as the page would, under its origin rules, cookies and routes.

/**
 * @param {string} url
 * @param {number} mostBytes
 * @param {number} limit In milliseconds.
 * @returns {Promise<string>} Empty if there is no such file, or it is too large.
 */
export async function fetchMap(url, mostBytes, limit) {
  const response = await fetch(url, { cache: 'no-cache', signal: AbortSignal.timeout(limit) });
  if (!response.ok || !response.body) return '';
  const reader = response.body.getReader(), decoder = new TextDecoder();
  let text = '';
  for (let bytes = 0; bytes <= mostBytes;) {
    const { value } = await reader.read();
    if (!value) return text;
    bytes += value.length;
    text += decoder.decode(value, { stream: true });
  }
  await reader.cancel();
  return '';
}
