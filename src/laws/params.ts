// Parts of schema that the parameters of several laws share.

export const POINTER = { type: 'string', pattern: '^(/([^~]|~[01])*)?$' };

export const DURATION = {
  type: ['string', 'number'],
  pattern: '^\\d+(\\.\\d+)? ?(ms|s|m)$',
  exclusiveMinimum: 0,
};

export const SERVICES = {
  description: 'The service or services that it is about. Default: all of them.',
  type: ['string', 'array'],
  items: { type: 'string' },
  minItems: 1,
};
