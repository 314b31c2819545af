#include "yang/vault.hpp"

#include <openssl/evp.h>

#include <memory>
#include <mutex>

#include "base/digest.hpp"
#include "base/error.hpp"

namespace interlock::yang {
namespace {

constexpr std::string_view kVaultPrefix = "secret:vault:";
constexpr int kKeySize = 64;
constexpr int kTagSize = 16;

// A value is padded with NULs, which YANG's cannot hold. That blurs its length, and makes the whole a
// multiple of three bytes, for which base64 needs no padding of its own.
constexpr std::size_t kSizeStep = 36;

unsigned char* bytes_of(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

// Encrypts or decrypts, in place, what follows the tag. False if the tag does not fit.
bool run_cipher(std::string& tagged, std::string key, bool encrypts) {
  static const EVP_CIPHER* const cipher = EVP_CIPHER_fetch(nullptr, "AES-256-SIV", nullptr);
  const std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)> state(EVP_CIPHER_CTX_new(),
                                                                         EVP_CIPHER_CTX_free);
  unsigned char* const tag = bytes_of(tagged);
  std::string input = tagged.substr(kTagSize);
  int size = static_cast<int>(input.size());
  return EVP_CipherInit(state.get(), cipher, bytes_of(key), nullptr, encrypts ? 1 : 0) == 1 &&
         (encrypts || EVP_CIPHER_CTX_ctrl(state.get(), EVP_CTRL_AEAD_SET_TAG, kTagSize, tag) == 1) &&
         EVP_CipherUpdate(state.get(), tag + kTagSize, &size, bytes_of(input), size) == 1 &&
         EVP_CipherFinal(state.get(), tag + tagged.size(), &size) == 1 &&
         (!encrypts || EVP_CIPHER_CTX_ctrl(state.get(), EVP_CTRL_AEAD_GET_TAG, kTagSize, tag) == 1);
}

}  // namespace

bool Vault::is_own(std::string_view reference) { return reference.starts_with(kVaultPrefix); }

const std::string& Vault::key() {
  if (!key_.empty()) return key_;
  static std::mutex making;
  const std::scoped_lock lock(making);
  const Path path = workspace_ / ".interlock" / "vault.key";
  if (!std::filesystem::exists(path)) {
    std::filesystem::create_directories(path.parent_path());
    write_file(path, random_bytes(kKeySize), Privacy::owner_only);
  }
  const std::string found = read_file(path);
  if (found.size() != kKeySize) reject("{} is damaged", path.string());
  return key_ = found;
}

std::string Vault::keep(std::string_view value) {
  std::string tagged = std::string(kTagSize, '\0').append(value);
  tagged.resize((tagged.size() / kSizeStep + 1) * kSizeStep);
  if (!run_cipher(tagged, key(), true)) fail(Error::Kind::unavailable, "OpenSSL cannot encrypt with AES-SIV");
  std::string encoded(tagged.size() / 3 * 4, '\0');
  EVP_EncodeBlock(bytes_of(encoded), bytes_of(tagged), static_cast<int>(tagged.size()));
  return std::string(kVaultPrefix) + encoded;
}

void Vault::conceal(Node& leaf) {
  leaf.value = keep(leaf.value);
  leaf.form = Node::Form::text;
}

std::string Vault::open(std::string_view reference) {
  std::string encoded(reference.substr(kVaultPrefix.size()));
  std::string tagged(encoded.size(), '\0');
  tagged.resize(
      std::max(0, EVP_DecodeBlock(bytes_of(tagged), bytes_of(encoded), static_cast<int>(encoded.size()))));
  if (tagged.size() <= kTagSize || !run_cipher(tagged, key(), false)) {
    reject("a secret:vault: reference was not made with this workspace's .interlock/vault.key");
  }
  return tagged.substr(kTagSize, tagged.find('\0', kTagSize) - kTagSize);
}

}  // namespace interlock::yang
