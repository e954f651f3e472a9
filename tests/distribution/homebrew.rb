# Just enough of Homebrew to load a formula and run its install and test steps.
# Whatever else the formula calls is a NoMethodError.
#
#     ruby homebrew.rb describe FORMULA macos|linux
#     ruby homebrew.rb install|test FORMULA linux PREFIX PYTHON UV DOWNLOADS
#
# Unlike Homebrew it builds the resources with uv, whose cache makes that bearable, and takes wheels of
# certifi and cryptography in place of those formulae.
require "digest"
require "fileutils"
require "json"
require "open-uri"
require "pathname"
require "tmpdir"

STEP, FORMULA, SYSTEM, PREFIX, PYTHON, UV, DOWNLOADS = ARGV

class Pathname
  def install(source)
    from, name = source.is_a?(Hash) ? source.first : [source, File.basename(source)]
    mkpath
    FileUtils.mv from, self/name
  end

  alias to_str to_s
end

Resource = Struct.new(:name, :location, :sum) do
  def url(value) = self.location = value
  def sha256(value) = self.sum = value

  def fetch
    archive = Pathname(DOWNLOADS)/sum/File.basename(URI(location).path)
    unless archive.exist?
      data = URI.open(location, &:read)
      abort "SHA-256 mismatch for #{name}" unless Digest::SHA256.hexdigest(data) == sum
      archive.parent.mkpath
      archive.sub_ext(".part").tap { it.binwrite(data) }.rename(archive)
    end
    archive
  end
end

module Language
  module Python
    module Virtualenv
      def virtualenv_install_with_resources
        install = [UV, "pip", "install", "--quiet", "--python", libexec]
        system UV, "venv", "--quiet", "--python", PYTHON, libexec
        system(*install, *(facts[:depends_on] & %w[certifi cryptography]))
        system(*install, "--no-deps", *facts[:resources].map(&:fetch))
        system(*install, "--no-deps", Dir.pwd)
        bin.mkpath
        (bin/"oi-shim").make_symlink libexec/"bin/oi-shim"
      end
    end
  end
end

class Formula
  FACTS = { depends_on: [], resources: [] }

  class << self
    %i[desc url version sha256 license].each { |name| define_method(name) { |value| FACTS[name] = value } }
    %w[macos linux].each { |name| define_method("on_#{name}") { |&block| block.call if SYSTEM == name } }

    def depends_on(name) = FACTS[:depends_on] << name
    def resource(name, &) = FACTS[:resources] << Resource.new(name).tap { it.instance_eval(&) }
    def test(&) = define_method(:test, &)
  end

  def facts = FACTS
  def prefix = Pathname(PREFIX || "/prefix")
  def bin = prefix/"bin"
  def libexec = prefix/"libexec"
  def man1 = prefix/"share/man/man1"
  def pkgshare = prefix/"share/oi-shim"
  def opt_pkgshare = pkgshare
  def bash_completion = prefix/"etc/bash_completion.d"
  def zsh_completion = prefix/"share/zsh/site-functions"
  def fish_completion = prefix/"share/fish/vendor_completions.d"
  def testpath = Pathname.pwd

  def system(*words) = Kernel.system(*words.map(&:to_s), exception: true)
  def assert_match(part, text) = text.include?(part) || abort("#{part.inspect} is not in:\n#{text}")
end

load FORMULA
formula = OiShim.new
facts = formula.facts

Dir.mktmpdir do |scratch|
  Dir.chdir(scratch) do
    case STEP
    when "describe"
      puts JSON.generate(facts.merge(resources: facts[:resources].map(&:to_h), caveats: formula.caveats))
    when "install"
      archive = URI.decode_uri_component(URI(facts[:url]).path)
      abort "SHA-256 mismatch" unless Digest::SHA256.file(archive).hexdigest == facts[:sha256]
      formula.system "tar", "--extract", "--strip-components=1", "--file", archive
      formula.install
    when "test"
      formula.test
    end
  end
end
