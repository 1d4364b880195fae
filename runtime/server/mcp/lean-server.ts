// The SDK's Server, with the two changes that speed needs. Both reach past its public API, so package.json pins its minor version.
import {
  type Implementation,
  isJSONRPCRequest,
  Server,
  type ServerOptions,
  type Transport,
} from '@modelcontextprotocol/server';

export class LeanServer extends Server {
  /** The SDK's own entries choose a revision for each request or connection. An instance that outlives them is given one. */
  constructor(identity: Implementation, options: ServerOptions, revision?: string) {
    super(identity, options);
    this._negotiatedProtocolVersion = revision;
  }

  /** The SDK tries each message as a result and as an error first, and those two failed parses are a tenth of a call's cost. */
  override async connect(transport: Transport): Promise<void> {
    await super.connect(transport);
    const onOther = transport.onmessage;
    const onRequest = (
      this as unknown as { _onrequest: NonNullable<Transport['onmessage']> }
    )._onrequest.bind(this);
    transport.onmessage = (message, extra) =>
      (isJSONRPCRequest(message) ? onRequest : onOther)?.(message, extra);
  }
}
