#include "cluster/crypto.hpp"

#include <openssl/evp.h>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace interlock::cluster {
namespace {

constexpr std::size_t kNonceSize = 12;
constexpr std::size_t kSealTagSize = 16;
constexpr std::size_t kAddressSize = 32;

unsigned char* raw(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }
const unsigned char* raw(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

void require_openssl(bool worked, std::string_view doing) {
  if (!worked) fail(Error::Kind::unavailable, "cannot {}", doing);
}

// A box is a nonce, a tag and the text, which this encrypts or decrypts in place.
bool run_gcm(std::string_view secret, std::string& box, bool encrypts) {
  const std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)> state(EVP_CIPHER_CTX_new(),
                                                                         EVP_CIPHER_CTX_free);
  const std::string key = sha256(fmt::format("interlock seal {}", secret));
  unsigned char* const tag = raw(box) + kNonceSize;
  unsigned char* const text = tag + kSealTagSize;
  int size = static_cast<int>(box.size() - kNonceSize - kSealTagSize);
  return EVP_CipherInit(state.get(), EVP_aes_256_gcm(), raw(key), raw(box), encrypts ? 1 : 0) == 1 &&
         (encrypts || EVP_CIPHER_CTX_ctrl(state.get(), EVP_CTRL_AEAD_SET_TAG, kSealTagSize, tag) == 1) &&
         EVP_CipherUpdate(state.get(), text, &size, text, size) == 1 &&
         EVP_CipherFinal(state.get(), text + size, &size) == 1 &&
         (!encrypts || EVP_CIPHER_CTX_ctrl(state.get(), EVP_CTRL_AEAD_GET_TAG, kSealTagSize, tag) == 1);
}

}  // namespace

std::string seal(std::string_view secret, std::string_view plain) {
  std::string box = random_bytes(kNonceSize).append(kSealTagSize, '\0').append(plain);
  require_openssl(run_gcm(secret, box, true), "encrypt with AES-GCM");
  return box;
}

std::string unseal(std::string_view secret, std::string_view box) {
  std::string plain(box);
  require_openssl(box.size() >= kNonceSize + kSealTagSize && run_gcm(secret, plain, false),
                  "decrypt what was altered, or sealed with another key");
  return plain.erase(0, kNonceSize + kSealTagSize);
}

Mailbox::Mailbox()
    : pair_(EVP_PKEY_Q_keygen(nullptr, nullptr, "X25519"), EVP_PKEY_free), address_(kAddressSize, '\0') {
  std::size_t size = kAddressSize;
  require_openssl(pair_ && EVP_PKEY_get_raw_public_key(pair_.get(), raw(address_), &size) == 1,
                  "make a key pair");
}

std::string Mailbox::letter_to(std::string_view address, std::string_view plain) {
  const Mailbox sender;
  return sender.address() + seal(sender.secret_shared_with(address), plain);
}

std::string Mailbox::open(std::string_view letter) const {
  const std::string secret = secret_shared_with(letter.substr(0, kAddressSize));
  return unseal(secret, letter.substr(kAddressSize));
}

std::string Mailbox::secret_shared_with(std::string_view address) const {
  const std::shared_ptr<EVP_PKEY> peer(
      EVP_PKEY_new_raw_public_key(EVP_PKEY_X25519, nullptr, raw(address), address.size()), EVP_PKEY_free);
  const std::shared_ptr<EVP_PKEY_CTX> state(EVP_PKEY_CTX_new(pair_.get(), nullptr), EVP_PKEY_CTX_free);
  std::string secret(kAddressSize, '\0');
  std::size_t size = secret.size();
  require_openssl(peer && EVP_PKEY_derive_init(state.get()) == 1 &&
                      EVP_PKEY_derive_set_peer(state.get(), peer.get()) == 1 &&
                      EVP_PKEY_derive(state.get(), raw(secret), &size) == 1,
                  "agree on a key");
  return secret;
}

}  // namespace interlock::cluster
