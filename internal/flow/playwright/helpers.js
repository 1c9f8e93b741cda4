// A step's target: the element of this very name, or else the one whose name or text holds it. Where no element has
// the role, pagesift has inferred it or the name, and the target goes by the words that a person sees.
function named(scope, role, name) {
  const exact = { exact: true };
  const ways = [
    (within) => within.getByRole(role, { name, ...exact }),
    (within) => within.getByRole(role, { name }),
    (within) => within.getByRole(role).filter({ hasText: name }),
    (within) => worded(within, role, name, exact),
    (within) => worded(within, role, name),
  ];
  return firstOf(scope, ways).describe(`${role} "${name}"`);
}

// A target that has no role: the element that shows these very words, has them as its label, or holds them.
function saying(scope, words) {
  return firstOf(scope, [
    (within) => within.getByText(words, { exact: true }).filter({ visible: true }),
    (within) => within.getByLabel(words, { exact: true }).or(within.getByTitle(words, { exact: true })).filter({ visible: true }),
    (within) => within.getByText(like(...words.split(/ [|·] /))).filter({ visible: true }),
  ]).describe(`text "${words}"`);
}

// The elements of the first way to look that finds any.
function firstOf(scope, ways) {
  let lacking = scope.page ? scope : scope.locator(":root"), found;
  for (const way of ways) {
    found = found?.or(way(lacking)) ?? way(lacking);
    lacking = lacking.filter({ hasNot: way(lacking.page()) });
  }
  return found;
}

// The elements that some words label, or else show, unless they plainly have another role. For a field, the one beside the words.
function worded(scope, role, words, options) {
  let shown = scope.getByText(words, options).filter({ visible: true });
  if (["checkbox", "radio", "switch"].includes(role)) {
    shown = shown.locator("xpath=ancestor-or-self::*[.//input][1]").getByRole(role);
  } else if (["textbox", "searchbox", "spinbutton", "slider", "combobox"].includes(role)) {
    const field = "descendant-or-self::*[self::input[not(@type='hidden')] or self::textarea or self::select or @contenteditable or @role='combobox']";
    shown = shown.locator(`xpath=((. | following-sibling::*[1] | self::*[not(following-sibling::*)]/../following-sibling::*[1])/${field})[1]`);
  }
  const otherRoles = "ancestor-or-self::a[@href] | ancestor-or-self::button | self::label | self::h1 | self::h2 | self::h3 | self::h4 | self::h5 | self::h6";
  const labelled = scope.getByLabel(words, options).or(scope.getByTitle(words, options)).or(scope.getByPlaceholder(words, options));
  return shown.or(labelled).filter({ visible: true }).locator(`xpath=self::*[not(${otherRoles})]`);
}

// The innermost elements of a role that hold some words, as text or as a label. Some tags have their role for pagesift
// where they have none for Playwright, as a form without a name does.
function holding(scope, role, ...parts) {
  const words = like(...parts), page = scope.page?.() ?? scope;
  const tag = { form: "form", row: "tr", listitem: "li", region: "section", group: "details" }[role];
  const all = (within) => (tag ? within.getByRole(role).or(within.locator(`${tag}:not([role]):visible`)) : within.getByRole(role));
  const labelled = page.getByLabel(words).or(page.getByAltText(words)).or(page.getByTitle(words));
  const holders = (within) => all(within).filter({ hasText: words }).or(all(within).filter({ has: labelled })).or(within.getByRole(role, { name: words }));
  return holders(scope).filter({ hasNot: holders(page) }).describe(`${role} "${parts.join("*")}"`);
}

// A pattern for text that holds the parts, with anything between them. It does not end in the middle of a number.
function like(...parts) {
  return new RegExp(`${/^\d/.test(parts[0]) ? "(?<!\\d)" : ""}${sourceOf(parts)}${/\d$/.test(parts.at(-1)) ? "(?!\\d)" : ""}`, "i");
}

// A pattern for text that is the parts, with anything between them. An icon font's characters may stand at its ends.
function whole(...parts) {
  return new RegExp(`^[\\s\\ue000-\\uf8ff]*${sourceOf(parts)}[\\s\\ue000-\\uf8ff]*$`, "i");
}

function sourceOf(parts) {
  return parts.map((part) => part.replace(/[^\w\s]/g, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`).replace(/\s+/g, "\\s*")).join("[^]*");
}

// Waits for a line. A name or a text that is a list has anything between its parts.
async function shows(scope, role, line = {}) {
  await expect.poll(() => tally(scope, role, line), `shows ${role} ${JSON.stringify(line)}`).toBeGreaterThan(0);
}

// Counts lines now, and returns the check that fewer of each are left in sight. What has its role now is counted by
// that afterwards too, since its words may stay elsewhere on the page.
async function leaving(...lines) {
  const checks = await Promise.all(lines.map(async ([scope, role, line = {}]) => {
    const left = (byRole) => tally(scope, role, line, { inSight: true, byRole });
    const before = await left(false), byRole = !before || (await left(true)) > 0;
    return () => expect.poll(() => left(byRole), `${role} ${JSON.stringify(line)} goes`).toBeLessThan(before || 1);
  }));
  return async () => {
    for (const hasLeft of checks) await hasLeft();
  };
}

// Counts the elements of a line. If none has its role and its words, whatever its state, pagesift has inferred the role
// or the name, and the words alone count.
async function tally(scope, role, { name, text, ...states }, { inSight, byRole } = {}) {
  const read = (locator, words) => locator.evaluateAll(reading, { role, inSight, ...words });
  const ofRole = (options) => scope.getByRole(role, options);
  try {
    if (role !== "text") {
      const called = name && { name: whole(...[name].flat()) };
      if (name && (await ofRole(called).count())) return await read(ofRole({ ...called, ...states }), { text });
      if (await read(ofRole({ includeHidden: true }), name ? { name } : { text })) return await read(ofRole({ includeHidden: true, ...states }), { name, text });
      if (byRole) return 0;
    }
    return await read(scope.page ? scope : scope.locator(":root"), { name, text, anywhere: true });
  } catch (error) {
    if (error.message.includes("context was destroyed")) return NaN; // The next page is loading.
    throw error;
  }
}

// Runs in the page, and counts the elements that read as a name and a text, or with `anywhere` the places in them that do.
// The words must be whole text nodes in a row, apart from what a line may leave out: controls, labels and what is out of sight.
function reading(elements, { role, name, text, inSight, anywhere }) {
  const squeeze = (words) => words.replace(/[\s|·\u00ad\u200b-\u200f\u2060\ufeff\ue000-\uf8ff]|~~/g, "").toLowerCase();
  const apart = "button, input, select, textarea, summary, label, legend, svg, ul, ol, table, h1, h2, h3, h4, h5, h6, " +
    "[aria-hidden], [aria-label], [aria-labelledby], [contenteditable], [tabindex], :has(> input), [role]:not([role=row], [role$=cell], [role=listitem])";
  // What is in a row under the pointer may show for that reason alone.
  const hovered = ":is(tr, li, [role=row], [role=listitem]):hover *";
  const isUnseen = (e) => {
    const box = e.getBoundingClientRect();
    const style = getComputedStyle(e);
    if (e.matches("input, select, textarea") || style.display === "contents") return false;
    return !e.checkVisibility({ opacityProperty: true }) || box.right + scrollX < 0 || box.bottom + scrollY < -innerHeight && style.position === "absolute" ||
      style.overflow !== "visible" && Math.min(box.width, box.height) < 1;
  };
  const isForReaders = (e) => e.offsetWidth <= 1 && e.offsetHeight <= 1 && e.offsetParent;
  const hasOtherRole = (e) => e.closest("a, button, summary, [role], h1, h2, h3, h4, h5, h6")?.matches(":not([role], summary, a:not([href]))");
  function flatten(root, withLabels) {
    const flat = { all: "", edges: new Set([0]), skips: new Map(), stops: new Set() };
    const add = (words) => flat.edges.add((flat.all += squeeze(words ?? "")).length);
    const skippable = (from) => from < flat.all.length && flat.skips.set(from, [...(flat.skips.get(from) ?? []), flat.all.length]);
    const offer = (words, from = flat.all.length) => (add(words), skippable(from));
    const drawn = (e, side) => offer(getComputedStyle(e, side).content.match(/^"(.*?)"(?: |$)/)?.[1]);
    (function visit(e) {
      const style = getComputedStyle(e), from = flat.all.length, shown = style.visibility === "visible";
      if (style.display === "none" || e.matches("noscript") || style.display !== "contents" && !e.checkVisibility()) return;
      const unseen = e !== document.documentElement && isUnseen(e);
      if (unseen && inSight) return;
      const counts = shown && !(anywhere && ["link", "button"].includes(role) && hasOtherRole(e));
      if (counts && (withLabels || e !== root)) {
        for (const label of new Set(["aria-label", "alt", "title", "placeholder"].map((label) => e.getAttribute(label)))) offer(label);
      }
      if (counts) drawn(e, "::before");
      if (e.matches("input, select, textarea")) {
        const options = role === "listbox" ? (e.list ?? e).options : e.selectedOptions;
        if (options && counts) add([...options].map((option) => option.label || option.value).join(role === "listbox" ? "" : ","));
        else if (counts && !e.matches("[type=checkbox], [type=radio]")) add(e.value);
      } else {
        const assigned = e.assignedNodes?.({ flatten: true });
        const isFolded = e.matches("details:not([open])");
        for (const child of assigned?.length ? assigned : (e.shadowRoot ?? e.contentDocument ?? e).childNodes) {
          if (child.nodeType === Node.ELEMENT_NODE) visit(child);
          else if (child.nodeType === Node.TEXT_NODE && counts && !isFolded) child.data.split(style.whiteSpace.startsWith("pre") ? "\n" : undefined).forEach(add);
        }
      }
      if (counts) drawn(e, "::after");
      if (e !== root && (unseen || e.matches(apart) || e.matches(hovered) || isForReaders(e) || style.cursor === "pointer" && !e.closest("a"))) skippable(from);
      if (anywhere && e.matches(role === "text" ? "p, li, tr" : "tr")) flat.stops.add(flat.all.length);
    })(root);
    return flat;
  }
  function places(root, words, withLabels) {
    const { all, edges, skips, stops } = flatten(root, withLabels);
    const parts = [words].flat().map(squeeze);
    if (!parts.join("")) return all ? 1 : 0;
    const widen = (ends, next) => (ends.forEach((at) => next(at)?.forEach((further) => ends.add(further))), ends);
    const first = parts.findIndex(Boolean), last = parts.findLastIndex(Boolean);
    const starts = (first > 0 ? [...Array(all.length).keys()] : [...edges]).filter((at) => all[at] === parts[first][0]);
    return starts.filter((start) => {
      let ends = new Set([start]);
      for (let i = first; i <= last; i++) {
        if (i > first) widen(ends, (at) => (at < all.length && !stops.has(at) ? [at + 1] : []));
        for (let c = 0; c < parts[i].length && ends.size; c++) {
          if (c > 0 || i > first) widen(ends, (at) => skips.get(at));
          ends = new Set([...ends].filter((at) => all[at] === parts[i][c]).map((at) => at + 1));
        }
      }
      return [...ends].some((at) => last < parts.length - 1 || edges.has(at));
    }).length;
  }
  return elements.reduce((sum, e) => {
    if (!e.checkVisibility({ visibilityProperty: true }) && getComputedStyle(e).display !== "contents" || inSight && !anywhere && isUnseen(e)) return sum;
    const found = [name && places(e, name, true), text && places(e, text, false)].filter((n) => n !== undefined);
    return sum + (anywhere ? (found.length ? Math.min(...found) : 0) : Math.min(1, ...found));
  }, 0);
}

// Chooses from a drop-down, be it a <select> or the page's own.
async function choose(field, values) {
  if (await field.evaluate((e) => e.localName === "select")) return field.selectOption(values);
  for (const value of values) {
    const option = named(field.page(), "option", value).last();
    if ((await field.getAttribute("aria-expanded")) === "false" || !(await field.page().getByRole("option", { name: value }).count())) await field.click();
    await option.click();
  }
}

// Sets a field of any kind.
async function set(field, value) {
  const kind = await field.evaluate((e) => (e.selectedOptions ? "select" : e.getAttribute("role") || e.type));
  if (["checkbox", "radio", "switch"].includes(kind)) await field.setChecked(value === "true");
  else if (kind === "select" || kind === "combobox" && (await field.evaluate((e) => !e.matches(":read-write")))) await choose(field, [value]);
  else await field.fill(value);
}

function secret(name) {
  if (!process.env[name]) throw new Error(`Set ${name} in the environment.`);
  return process.env[name];
}

// Gathers requests and errors. check compares those since the last check with the requests that a step expects.
function watch(context, knownErrors) {
  let requests = [], errors = [];
  const note = (request, status) => requests.push(`${request.method()} ${new URL(request.url()).pathname} ${status}`);
  context.on("response", (response) => note(response.request(), response.status() === 304 ? 200 : response.status()));
  context.on("requestfailed", (request) => note(request, "failed"));
  context.on("weberror", (thrown) => errors.push(`Uncaught ${thrown.error().name}: ${thrown.error().message}`));
  context.on("console", (message) => {
    if (message.type() === "error" && !message.text().startsWith("Failed to load resource")) errors.push(message.text());
  });
  return async function check(...expected) {
    for (const [pattern, count, orMore] of expected) {
      const made = expect.poll(() => requests.filter((request) => pattern.test(request)).length, `requests like ${pattern}`);
      await (orMore ? made.toBeGreaterThanOrEqual(count) : made.toBe(count));
    }
    await Promise.all(context.pages().map((page) => page.waitForLoadState("domcontentloaded").catch(() => {}))); // It may close.
    expect(errors.filter((error) => !knownErrors.some((pattern) => pattern.test(error))), "errors on the page").toEqual([]);
    requests = [];
    errors = [];
  };
}
