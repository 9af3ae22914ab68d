// An MCP server on the TypeScript SDK, behind the SDK's own OAuth routes. Arguments: the port of the
// server, and that of its issuer. Access tokens last 5 s, which a client takes for expired, and a refresh
// token works once.
import { randomUUID } from 'node:crypto';
import express from 'express';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { InvalidGrantError, InvalidTokenError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import { requireBearerAuth } from '@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js';
import {
  createOAuthMetadata, getOAuthProtectedResourceMetadataUrl, mcpAuthMetadataRouter, mcpAuthRouter,
} from '@modelcontextprotocol/sdk/server/auth/router.js';

const [port, issuerPort] = process.argv.slice(2);
const resource = new URL(`http://127.0.0.1:${port}/mcp`);
const issuerUrl = new URL(`http://127.0.0.1:${issuerPort}`);
const clients = new Map(), codes = new Map(), accessTokens = new Map(), refreshTokens = new Map();
let renewals = 0;

function issue(scopes) {
  const tokens = { access_token: `dummy-token-${randomUUID()}`, refresh_token: `dummy-token-${randomUUID()}`, token_type: 'bearer', expires_in: 5 };
  accessTokens.set(tokens.access_token, scopes);
  refreshTokens.set(tokens.refresh_token, scopes);
  return tokens;
}

function spend(grants, key) {
  const grant = grants.get(key);
  if (!grants.delete(key)) throw new InvalidGrantError('unknown or spent');
  return grant;
}

const provider = {
  clientsStore: {
    getClient: (id) => clients.get(id),
    registerClient: (client) => clients.set(client.client_id, client).get(client.client_id),
  },
  async authorize(_client, params, response) {
    const code = randomUUID();
    codes.set(code, params);
    response.redirect(`${params.redirectUri}?${new URLSearchParams({ code, state: params.state })}`);
  },
  challengeForAuthorizationCode: async (_client, code) => codes.get(code)?.codeChallenge,
  async exchangeAuthorizationCode(_client, code, _verifier, _redirect, wanted) {
    if (wanted?.href !== resource.href) throw new InvalidGrantError('for another resource');
    return issue(spend(codes, code).scopes);
  },
  async exchangeRefreshToken(_client, token) {
    const scopes = spend(refreshTokens, token);
    renewals++;
    return issue(scopes);
  },
  async verifyAccessToken(token) {
    if (!accessTokens.has(token)) throw new InvalidTokenError('unknown');
    return { token, clientId: 'any', scopes: accessTokens.get(token), expiresAt: Date.now() / 1000 + 60 };
  },
};
const options = { provider, issuerUrl, scopesSupported: ['notes'], tokenOptions: { rateLimit: false } };

const app = express();
app.use(mcpAuthMetadataRouter({ oauthMetadata: createOAuthMetadata(options), resourceServerUrl: resource, scopesSupported: ['notes'] }));
app.get('/renewals', (_request, response) => response.send(String(renewals)));
const guard = requireBearerAuth({ verifier: provider, requiredScopes: ['notes'], resourceMetadataUrl: getOAuthProtectedResourceMetadataUrl(resource) });
app.all('/mcp', guard, express.json(), async (request, response) => {
  const server = new McpServer({ name: 'private', version: '1' });
  server.registerTool('whoami', { description: 'Says who is logged in' }, ({ authInfo }) => ({
    content: [{ type: 'text', text: `${authInfo.scopes} for ${authInfo.token}` }],
  }));
  const transport = new StreamableHTTPServerTransport({});
  response.on('close', () => server.close());
  await server.connect(transport);
  await transport.handleRequest(request, response, request.body);
});
express().use(mcpAuthRouter(options)).listen(issuerPort, '127.0.0.1', () => app.listen(port, '127.0.0.1'));
