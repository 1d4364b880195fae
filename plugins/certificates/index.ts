// Shows a TLS client certificate when the API's server asks for one.
import { CREDENTIAL_KINDS } from '../../runtime/client/index.js';
import { type CertificateCredential, definePlugin } from '../../runtime/core/index.js';

export const certificates = definePlugin({
  name: 'certificates',
  setUp(context) {
    /** By origin, the variable of the certificate that it is shown. */
    const shown = new Map<string, string>();
    context.provide(CREDENTIAL_KINDS, {
      type: 'certificate',
      isComputed: true,
      write: () => [],
      async open(credential: CertificateCredential, parts) {
        await (await import('./node/certificate.js')).useCertificate(credential, parts, shown);
        return { lease: async () => ({ fields: [] }) };
      },
    });
  },
});
