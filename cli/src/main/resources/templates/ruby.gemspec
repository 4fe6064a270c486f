Gem::Specification.new do |spec|
  spec.name = '@PROJECT@'
  spec.version = '0.1.0'
  spec.summary = 'The @NAME@ @CATEGORY@ plugin'
  spec.authors = ['The authors of @PROJECT@']
  spec.licenses = ['MIT']
  spec.files = Dir.chdir(__dir__) { Dir['lib/**/*.rb', 'LICENSE.txt', 'README.md'] }

  spec.add_development_dependency 'rake', '~> 13.0'
end
