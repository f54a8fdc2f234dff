// Removes the containers, networks and images that the ledger on stdin lists.
import { text } from 'node:stream/consumers';
import { causeOf, findEngine } from '../containers/engine.ts';
import { ownedIn } from '../containers/ledger.ts';
import { removeContainer, removeImage, removeNetwork } from '../containers/remove.ts';

const owned = ownedIn(await text(process.stdin));
const [containers, networks, images] = [[...owned.container], [...owned.network], [...owned.image]];
const complainOf = (what: string) => (error: unknown) =>
  console.error(`stagecheck could not remove ${what}: ${causeOf(error)}`);

try {
  const { docker } = await findEngine();
  // A worker that was interrupted may still have a container on an image of ours.
  const all = images.length > 0 ? await docker.listContainers({ all: true }) : [];
  const users = all.filter(({ ImageID }) => images.some((id) => ImageID.startsWith(`sha256:${id}`)));
  await Promise.all(
    [...containers, ...users.map(({ Id }) => Id)].map((name) =>
      removeContainer(docker, name).catch(complainOf(`the container ${name}`)),
    ),
  );
  for (const name of networks) await removeNetwork(docker, name).catch(complainOf(`the network ${name}`));
  for (const id of images.toReversed()) await removeImage(docker, id).catch(complainOf(`the image ${id}`));
} catch (error) {
  complainOf([...containers, ...networks, ...images].join(', '))(error);
}
process.exit();
