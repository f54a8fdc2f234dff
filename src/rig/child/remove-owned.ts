// Removes the containers and images that the exiting parent process lists on stdin.
import { json } from 'node:stream/consumers';
import { causeOf, findEngine } from '../containers/engine.ts';
import type { Owned } from '../containers/owned.ts';
import { removeContainer, removeImage } from '../containers/remove.ts';

const { containers, images } = (await json(process.stdin)) as Owned;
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
  for (const id of images.toReversed()) await removeImage(docker, id).catch(complainOf(`the image ${id}`));
} catch (error) {
  complainOf([...containers, ...images].join(', '))(error);
}
process.exit();
