/** Checks a key signature in a Sigstore bundle with WebCrypto. No DOM. */

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */
/** @typedef {"valid" | "changed" | "foreign" | "keyless" | "unsupported" | "malformed"} Verdict */

const CURVE = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const SCALAR_BYTES = 32;

/** Why nothing can be checked here, or "". */
export const unavailable = globalThis.crypto?.subtle
  ? ""
  : "This browser offers WebCrypto only to pages loaded over HTTPS, from localhost or from disk.";

/** @param {string} text */
export function fromBase64(text) {
  return Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
}

/** @param {Bytes} bytes */
function hex(bytes) {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** The SHA-256 in hex. @param {Bytes} bytes */
export async function digest(bytes) {
  return hex(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)));
}

/** @param {string} pem */
const keyBytes = (pem) => fromBase64(/BEGIN PUBLIC KEY-+([^-]*)/.exec(pem)?.[1] ?? "");

/** A key's name on the site and in bundles. @param {string} pem */
export async function fingerprint(pem) {
  return btoa(String.fromCharCode(...new Uint8Array(await crypto.subtle.digest("SHA-256", keyBytes(pem)))));
}

/** WebCrypto wants r and s side by side, where a bundle has them in DER. @param {Bytes} der */
function rawSignature(der) {
  const raw = new Uint8Array(2 * SCALAR_BYTES);
  let at = 2;
  for (const end of [SCALAR_BYTES, 2 * SCALAR_BYTES]) {
    const number = der.subarray(at + 2, at + 2 + der[at + 1]);
    const digits = number[0] === 0 ? number.subarray(1) : number;
    if (der[at] !== 2 || digits.length > SCALAR_BYTES) throw new SyntaxError("not an integer of P-256");
    raw.set(digits, end - digits.length);
    at += 2 + number.length;
  }
  if (der[0] !== 0x30 || der[1] !== at - 2 || der.length !== at) throw new SyntaxError("not a DER signature");
  return raw;
}

/**
 * What a bundle holds. The digest is only its claim.
 * @param {string} text
 * @returns {{ refusal: Verdict, digest?: string } | { refusal?: undefined, digest: string, signature: Bytes }}
 */
export function readBundle(text) {
  try {
    const bundle = JSON.parse(text);
    if (bundle.dsseEnvelope || bundle.base64Signature) return { refusal: "unsupported" };
    const { messageDigest, signature } = bundle.messageSignature;
    const claimed = hex(fromBase64(messageDigest.digest));
    if (!bundle.verificationMaterial.publicKey) return { refusal: "keyless", digest: claimed };
    return { digest: claimed, signature: rawSignature(fromBase64(signature)) };
  } catch {
    return { refusal: "malformed" };
  }
}

/**
 * Judges a bundle over bytes by some keys, and says which of them signed.
 * @param {Bytes} bytes
 * @param {string} bundleText
 * @param {string[]} keys PEM
 * @returns {Promise<{ verdict: Verdict, key?: string }>}
 */
export async function check(bytes, bundleText, keys) {
  const bundle = readBundle(bundleText);
  if (bundle.digest && bundle.digest !== (await digest(bytes))) return { verdict: "changed" };
  if (bundle.refusal) return { verdict: bundle.refusal };
  for (const key of keys) {
    try {
      const imported = await crypto.subtle.importKey("spki", keyBytes(key), CURVE, false, ["verify"]);
      if (await crypto.subtle.verify(CURVE, imported, bundle.signature, bytes)) return { verdict: "valid", key };
    } catch {
      // What is not a P-256 key signed nothing.
    }
  }
  return { verdict: "foreign" };
}

/** @type {Record<Verdict, string>} */
export const meanings = {
  valid: "The signature covers exactly these bytes.",
  changed: "The file is not the one that its bundle signs: it changed after signing, or the bundle is another file’s.",
  foreign: "The signature was not made over these bytes with a key of this signer.",
  keyless: "The signature is keyless, which a browser can’t check. Use the command line: speedsheet verify, or cosign.",
  unsupported: "The bundle is a DSSE attestation or in cosign’s legacy format, not a signature over the file.",
  malformed: "The bundle is cut short, or is not a Sigstore bundle.",
};
