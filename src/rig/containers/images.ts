import { basename } from 'node:path';
import { createInterface } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';
import { displayPath, SetupError } from '../../contract/files/setup-error.ts';
import { quoteLog } from '../process/shell-step.ts';
import { causeOf, type Engine } from './engine.ts';
import { bequeathImages, making, own } from './owned.ts';
import { removeContainer } from './remove.ts';

/** One line of the builder's answer. */
interface Progress {
  stream?: string;
  error?: string;
  aux?: { ID?: string };
}

/** Pulls the image unless the engine has it, and gives its full name. */
export async function fetchImage({ library, client }: Engine, name: string): Promise<string> {
  const image = library.ImageName.fromString(name);
  try {
    await client.image.pull(image);
    // A pull that fails half way is not reported.
    await client.image.inspect(image);
    return image.string;
  } catch (error) {
    const remedy = 'Check its name, or make it with "docker pull" or "docker build".';
    throw new SetupError(`cannot get the image ${name}: ${causeOf(error)}`, remedy);
  }
}

/**
 * Builds an image and returns its id. The image lasts until this process ends, or with `sharedFolder`, until that
 * folder's owner does. Testcontainers' builder drops the log, which alone shows why a build failed and which
 * layers it left.
 */
export async function buildImage(
  { docker }: Engine,
  dockerfile: string,
  sharedFolder?: string,
): Promise<string> {
  // With no cache, every layer is ours alone, and safe to remove.
  const options = { dockerfile: basename(dockerfile), nocache: true, forcerm: true };
  const [log, layers]: [string[], string[]] = [[], []];
  let [isBase, isHurried, step, built] = [false, false, '', ''];

  // Stops the running step. Closing the connection instead would hide the id of the layer being built.
  const abandon = (): void => {
    isHurried = true;
    if (step) removeContainer(docker, step).catch(() => {});
  };
  const follow = ({ stream = '', error, aux }: Progress): void => {
    if (error) throw new Error(error);
    built = aux?.ID ?? built;
    log.push(...stripVTControlCharacters(stream).split('\n').filter(Boolean));
    if (/^Step \d+\/\d+ : /.test(stream)) isBase = /^\S+ \S+ : FROM /i.test(stream);
    const [, running, id] = /^ ---> (Running in )?([\da-f]{12})\n$/.exec(stream) ?? [];
    if (!id || (isBase && !running)) return;
    own(running ? 'container' : 'image', id);
    if (running) step = id;
    else layers.push(id);
    if (isHurried) abandon();
  };

  await making(async () => {
    const { packBuildContext } = await import('./build-context.ts');
    const input = await docker.buildImage(packBuildContext(dockerfile), options);
    for await (const line of createInterface({ input })) if (line) follow(JSON.parse(line) as Progress);
    if (!built) throw new Error('the engine gave no image');
  }, abandon).catch((error) => {
    throw new SetupError(`cannot build ${displayPath(dockerfile)}: ${causeOf(error)}`, quoteLog(log));
  });
  if (sharedFolder) bequeathImages(sharedFolder, layers);
  return built;
}
