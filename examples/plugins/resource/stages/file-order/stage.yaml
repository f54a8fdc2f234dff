contract: file-order
module: file-order.mjs
resources:
  archive: { subfolder: orders }
env:
  ARCHIVE: ${archive.path}
