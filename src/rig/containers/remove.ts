import { type Docker, inTime } from './engine.ts';

const NOT_FOUND = 404;
const CONFLICT = 409;

export async function removeContainer(docker: Docker, name: string): Promise<void> {
  const container = docker.getContainer(name);
  const removal = container.remove({ force: true, v: true }).catch((error) => {
    // Someone else has begun to remove it.
    if (error.statusCode === CONFLICT) return container.wait({ condition: 'removed' });
    throw error;
  });
  await inTime(removal).catch(unlessGone);
}

export async function removeNetwork(docker: Docker, name: string): Promise<void> {
  await inTime(docker.getNetwork(name).remove()).catch(unlessGone);
}

/** Its parents stay, since the base image is not ours. */
export async function removeImage(docker: Docker, id: string): Promise<void> {
  await inTime(docker.getImage(id).remove({ noprune: true })).catch(unlessGone);
}

function unlessGone(error: { statusCode?: number }): void {
  if (error.statusCode !== NOT_FOUND) throw error;
}
