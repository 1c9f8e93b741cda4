// The browser's viewer does not give up the file that it shows, so it is fetched again, from the cache if it is there.

/**
 * @param {any} shower The document, or an embed or object element.
 * @param {number} limit In bytes.
 * @returns {Promise<{data?: string, problem?: string}>} The data is in base64.
 */
export async function fetchShown(shower, limit) {
  try {
    const response = await fetch(shower.URL ?? shower.src ?? shower.data, { cache: 'force-cache' });
    if (!response.ok || !response.body) return { problem: `status ${response.status}` };
    let size = 0;
    const bounded = response.body.pipeThrough(new TransformStream({
      transform: (chunk, stream) => (size += chunk.length) > limit ? stream.error(new Error()) : stream.enqueue(chunk),
    }));
    const blob = await new Response(bounded).blob().catch(() => null);
    if (!blob) return { problem: size > limit ? `it is over ${limit >> 20} MB` : 'the connection broke' };
    const reader = new FileReader();
    await new Promise((resolve) => {
      reader.onloadend = resolve;
      reader.readAsDataURL(blob);
    });
    return { data: `${reader.result}`.replace(/^[^,]*,?/, '') };
  } catch {
    return { problem: 'the browser refused the request' };
  }
}
