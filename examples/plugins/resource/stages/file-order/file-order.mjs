import { writeFileSync } from 'node:fs';

export default (order) => {
  writeFileSync(`${process.env.ARCHIVE}/${order.id}`, '');
  return order;
};
