/** What a search finds, and the address of its page from the top of the site. */
export type SearchEntry = [name: string, about: string, address: string];

/**
 * The site's search. The entries are part of the script, since a page that is opened from disk may not fetch a file.
 * It follows `SCRIPT`, whose functions it uses.
 */
export function searchScript(entries: SearchEntry[]): string {
  return `
const ENTRIES = ${JSON.stringify(entries)};
const MOST_LISTED = 200;
const siteAddress = document.currentScript.src;
const input = searchBox('Find a stage, field, scenario or law');
const list = make('div', { className: 'found', hidden: true, tabIndex: -1 });
input.after(list);

input.oninput = input.onfocus = () => {
  const words = wordsIn(input);
  const wanted = words.join(' ');
  // The name itself comes first, then a field with that key, then names that hold what was typed.
  const rank = (name) =>
    [name === wanted, name.endsWith('/' + wanted), name.includes(wanted), true].indexOf(true);
  const found = ENTRIES
    .filter(([name, about]) => words.every((word) => (name + ' ' + about).toLowerCase().includes(word)))
    .sort(([left], [right]) => rank(left.toLowerCase()) - rank(right.toLowerCase()));
  const links = found.slice(0, MOST_LISTED).map(([name, about, address]) => {
    const link = make('a', { href: new URL(address, siteAddress), textContent: name });
    link.append(' ', make('small', { textContent: about }));
    return link;
  });
  const rest = found.length > links.length ? '. These are the first ' + links.length + ': type more to narrow them.' : '';
  list.replaceChildren(make('small', { role: 'status', textContent: found.length + ' found' + rest }), ...links);
  list.hidden = words.length === 0;
};

input.parentElement.onkeydown = (event) => {
  const stops = [input, ...(list.hidden ? [] : list.querySelectorAll('a'))];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    stops[stops.indexOf(event.target) + step]?.focus();
  }
  if (event.key === 'Enter' && event.target === input) stops[1]?.click();
  if (event.key === 'Escape') {
    input.focus();
    list.hidden = true;
  }
};
addEventListener('focusin', ({ target }) => (list.hidden ||= !target.closest('.search')));
addEventListener('click', ({ target }) => (list.hidden ||= target !== input));
`;
}
