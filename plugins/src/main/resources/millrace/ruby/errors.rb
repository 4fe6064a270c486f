module Millrace
  module Errors
    # Runs users' code, and turns whatever it raises into one line that names its place.
    def self.guard
      yield
    rescue java.io.IOException
      raise
    rescue Exception => e # A SyntaxError or a LoadError is no StandardError.
      raise java.io.IOException.new(describe(e))
    end

    def self.describe(error)
      # Ruby shows the receiver of a missing method, and a plugin's holds its passwords.
      message = error.message.to_s.scrub.lines.first.to_s.chomp.sub(/ for (#<|\{|\[).*/, '').gsub(/[[:cntrl:]]/, '?')
      return message if error.is_a?(SyntaxError)

      frame = error.backtrace&.find { |line| !line.match?(%r{\A(uri:classloader:|<|org/jruby|org\.jruby)|\.java:|META-INF/jruby}) }
      [frame&.sub(/:in .*/, ''), "#{message} (#{error.class})"].compact.join(': ')
    end
  end
end
