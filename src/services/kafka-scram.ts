import { createHash, createHmac, pbkdf2Sync, randomUUID } from 'node:crypto';

/**
 * Logs in as RFC 5802 says. The library's own SCRAM takes the salt for text, and does not check that
 * the server knows the password.
 */
export async function scram(
  digest: string,
  username: string,
  password: string,
  ask: (message: string) => Promise<string>,
  nonce: string = randomUUID(),
): Promise<void> {
  const sign = (key: Buffer, text: string): Buffer => createHmac(digest, key).update(text).digest();
  const greeting = `n=${username.replaceAll('=', '=3D').replaceAll(',', '=2C')},r=${nonce}`;
  const challenge = await ask(`n,,${greeting}`);
  const [, nonces = '', salt, rounds] = /^r=([^,]+),s=([^,]+),i=(\d+)/.exec(challenge) ?? [];
  if (!nonces.startsWith(nonce)) throw new Error('SASL: the challenge is not for this login');

  const { length } = createHash(digest).digest();
  const salted = pbkdf2Sync(password, Buffer.from(salt, 'base64'), Number(rounds), length, digest);
  const [clientKey, answer] = [sign(salted, 'Client Key'), `c=biws,r=${nonces}`];
  const exchange = [greeting, challenge, answer].join();
  const signature = sign(createHash(digest).update(clientKey).digest(), exchange);
  const proof = Buffer.from(clientKey.map((byte, at) => byte ^ signature[at]));
  const [verdict] = (await ask(`${answer},p=${proof.toString('base64')}`)).split(',');
  if (verdict !== `v=${sign(sign(salted, 'Server Key'), exchange).toString('base64')}`)
    throw new Error('SASL: the server does not know the password');
}
