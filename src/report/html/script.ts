/**
 * What every page does in the browser: ages, copy buttons, and unfolding what a link points at. A page reads in full
 * without it.
 */
export const SCRIPT: string = `
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

const UNITS = [['year', 31536000], ['month', 2592000], ['day', 86400], ['hour', 3600], ['minute', 60]];
function showAges() {
  for (const time of document.querySelectorAll('time')) {
    const then = new Date(time.dateTime);
    const seconds = (Date.now() - then) / 1000;
    const [unit, length] = UNITS.find((each) => Math.abs(seconds) >= each[1]) ?? [];
    const age = unit ? new Intl.RelativeTimeFormat('en').format(-Math.trunc(seconds / length), unit) : 'just now';
    time.title ||= time.textContent;
    time.textContent = time.closest('dd') && !time.closest('small') ? time.title + ' (' + age + ')' : age;
  }
}
showAges();
setInterval(showAges, 60000);

for (const command of document.querySelectorAll('.command')) {
  const button = make('button', { type: 'button', textContent: 'Copy', ariaLive: 'polite' });
  button.onblur = () => (button.textContent = 'Copy');
  button.onclick = async () => {
    getSelection().selectAllChildren(command.firstChild);
    try {
      await navigator.clipboard.writeText(command.firstChild.textContent);
      button.textContent = 'Copied';
    } catch {
      // A page that is served over plain HTTP has no clipboard.
      button.textContent = 'Selected';
    }
  };
  command.append(button);
}

function unfoldTarget() {
  const target = [...document.querySelectorAll('[id]')].find(({ id }) => '#' + encodeURIComponent(id) === location.hash);
  for (let fold = target?.closest('details'); fold; fold = fold.parentElement.closest('details')) fold.open = true;
  target?.scrollIntoView();
}
unfoldTarget();
addEventListener('hashchange', unfoldTarget);

/** Adds a search box to the header, which the key "/" leads to. */
function searchBox(label) {
  const input = make('input', { type: 'search', placeholder: label, ariaLabel: label, autocomplete: 'off' });
  const box = make('div', { className: 'search', role: 'search' });
  box.append(input);
  document.querySelector('header strong').after(box);
  addEventListener('keydown', (event) => {
    if (event.key !== '/' || event.target === input || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    input.focus();
  });
  return input;
}
const wordsIn = (input) => input.value.toLowerCase().split(/\\s+/).filter(Boolean);
`;
