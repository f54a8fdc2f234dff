/** Searches the whole text of every result, folded or not. It follows `SCRIPT`, whose functions it uses. */
export const FILTER_SCRIPT: string = `
const input = searchBox('Search these results');
const status = make('small', { role: 'status' });
input.after(status);
const results = [...document.querySelectorAll('.result')].map((element) => {
  const group = element.parentElement.closest('.fold')?.firstChild.textContent ?? '';
  return { element, text: (group + ' ' + element.textContent).toLowerCase() };
});
input.oninput = () => {
  const words = wordsIn(input);
  for (const { element, text } of results) element.hidden = !words.every((word) => text.includes(word));
  for (const group of document.querySelectorAll('.fold:has(.result)')) {
    group.hidden = !group.querySelector('.result:not([hidden])');
    group.open = words.length > 0;
  }
  const shown = results.filter(({ element }) => !element.hidden).length;
  status.textContent = words.length > 0 ? shown + ' of ' + results.length + ' results' : '';
};
`;
