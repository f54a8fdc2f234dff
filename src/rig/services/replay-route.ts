import { matchesRoute } from '../../contract/services/service.ts';

/** The numbers that a request asks to have replayed, if it fits the template. Without `to`, it asks for all the rest. */
export function rangeAsked(template: string, target: string): [from: number, to: number] | undefined {
  const [path = '', query = ''] = template.split(/\?(.*)/s);
  if (!matchesRoute(path, 'GET', target)) return undefined;
  const [askedPath = '', askedQuery = ''] = target.split(/\?(.*)/s);
  const numberFor = (slot: string): number | undefined => {
    const [parameter] = [...new URLSearchParams(query)].find(([, value]) => value === slot) ?? [];
    const text = parameter
      ? new URLSearchParams(askedQuery).get(parameter)
      : askedPath.split('/')[path.split('/').indexOf(slot)];
    return text ? Number(text) : undefined;
  };
  const [from = Number.NaN, to = Infinity] = [numberFor('{from}'), numberFor('{to}')];
  return Number.isInteger(from) && !Number.isNaN(to) ? [from, to] : undefined;
}
