import type { ListedTool } from '../../runtime/mcp/index.js';

export const DOWNLOAD_TOOL: ListedTool = {
  name: 'catalog_file_download',
  description:
    "Saves the file at an address that an earlier result gave, such as a download_url. It must be on the API's own site.",
  inputSchema: { type: 'object', properties: { url: { type: 'string' } }, required: ['url'] },
  annotations: { readOnlyHint: true },
};
