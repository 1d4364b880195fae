// The app of docs/team.md, with a domain of three Gitea endpoints.
import { filesOf, readPage } from '../support/manual.js';

const DOMAIN = `domain: repo
capabilities:
  repo.repo.list:
    description: Lists your repositories.
    endpoint: GET /user/repos
  repo.repo.get:
    description: Shows a repository.
    endpoint: GET /repos/{owner}/{repo}
    input:
      owner: { type: string, required: true }
      repo: { type: string, required: true }
  repo.repo.create:
    description: Creates a repository.
    endpoint: POST /user/repos
    mutates: true
    input:
      name: { type: string, required: true }
      private: boolean
`;

export const GIT_APP = [
  ...filesOf(readPage('docs/team.md')).filter(([path]) => path.includes('/git/')),
  ['manifests/git/repo.yaml', DOMAIN],
];
